// What the shop had before it had a support desk. Yours is in a database.

export interface User {
  id: string
  name: string
  isStaff: boolean
}

export interface Order {
  number: number
  customerId: string
  item: string
  euros: number
  state: 'being packed' | 'delivered' | 'refunded'
}

export const users: User[] = [
  { id: 'maya', name: 'Maya', isStaff: false },
  { id: 'omar', name: 'Omar', isStaff: false },
  { id: 'annika', name: 'Annika', isStaff: true },
  { id: 'ben', name: 'Ben', isStaff: true },
]

export const orders: Order[] = [
  { number: 1001, customerId: 'maya', item: 'Teapot', euros: 34, state: 'being packed' },
  { number: 1002, customerId: 'maya', item: 'Vase', euros: 58, state: 'delivered' },
  { number: 2001, customerId: 'omar', item: 'Espresso cups', euros: 22, state: 'delivered' },
]

export const ordersOf = (customerId: string): Order[] => orders.filter((order) => order.customerId === customerId)
